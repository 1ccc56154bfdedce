# Draws grouped horizontal bars as SVG.
package Chart;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use List::Util qw(max);

our @EXPORT_OK = qw(bar_chart);

my ($width, $left, $bar_room, $row) = (720, 250, 400, 22);

sub text
{
	my ($x, $y, $content, $attributes) = @_;

	return qq{<text x="$x" y="$y" } . ($attributes // '') . ">$content</text>";
}

# Takes a title, a [label, value] to mark with a line, and groups of the form
# [name, [label, value]...].  The first bar of each group stands out.
sub bar_chart
{
	my ($title, $mark, @groups) = @_;
	my $scale = $bar_room / max($mark->[1], map { $_->[1] } map { @$_[ 1 .. $#$_ ] } @groups);
	my @shapes = text(16, 26, $title, 'font-size="15" font-weight="bold"');
	my $y = 58;

	for my $group (@groups)
	{
		my ($name, @bars) = @$group;

		push @shapes, text(16, $y + 13, $name, 'font-weight="bold"');
		for my $bar (@bars)
		{
			my $length = int($bar->[1] * $scale);
			my $colour = $bar == $bars[0] ? '#2f6fb3' : '#b4bcc6';

			push @shapes, text($left - 8, $y + 13, $bar->[0], 'text-anchor="end"'),
			  qq{<rect x="$left" y="$y" width="$length" height="17" fill="$colour"/>},
			  text($left + $length + 10, $y + 13, sprintf '%.2f', $bar->[1]);
			$y += $row;
		}
		$y += 12;
	}

	my $x = $left + int($mark->[1] * $scale);
	return join "\n",
	  qq{<svg xmlns="http://www.w3.org/2000/svg" width="$width" height="$y" }
	  . 'font-family="sans-serif" font-size="13" fill="#1f2328">',
	  '<rect width="100%" height="100%" fill="white"/>', @shapes,
	  qq{<path d="M$x 52V@{[ $y - 12 ]}" stroke="#1f2328" stroke-dasharray="3"/>},
	  text($x, 46, $mark->[0], 'text-anchor="middle"'), "</svg>\n";
}

1;
