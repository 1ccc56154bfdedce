# Checks an unpacked distribution's META.json against version 1.0.0 of the PGXN
# Meta Spec, for which Debian has no validator.
# Usage: check-meta.pl VERSION, in the distribution's folder
use strict;
use warnings FATAL => 'all';
use JSON::PP qw(decode_json);
use Test::More;

my ($version) = @ARGV;
my $semver = qr/\A(?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2}\z/;
my @required = qw(abstract license maintainer meta-spec name provides version);
my @optional = qw(description generated_by no_index prereqs release_status resources tags);

open my $file, '<', 'META.json' or die "META.json: $!\n";
my $meta = decode_json(join '', <$file>);
close $file or die "META.json: $!\n";

my %is_known = map { $_ => 1 } @required, @optional;
ok($meta->{$_}, "has $_") for @required;
ok($is_known{$_}, "$_ is a field of the spec") for sort keys %$meta;

is($meta->{'meta-spec'}{version}, '1.0.0', 'follows that version of the spec');
is($meta->{name}, 'snowflake', 'name');
is($meta->{license}, 'postgresql', 'the license is one that the spec names');
like($_, qr/\A[^<>]+ <\S+@\S+>\z/, 'a maintainer has an address') for @{ $meta->{maintainer} };
like($_, qr{\A[^/\\[:cntrl:]]{1,255}\z}, "tag $_") for @{ $meta->{tags} };
like($meta->{prereqs}{runtime}{requires}{PostgreSQL}, $semver, 'the oldest server');

like($meta->{version}, $semver, 'the version is a semantic one');
like($meta->{version}, qr/\A\Q$version\E(?:\.0)*\z/, 'and that of the control file');

my $extension = $meta->{provides}{snowflake};
is($extension->{version}, $meta->{version}, 'the extension has the same version');
ok(-f $extension->{$_}, "its $_ is in the distribution") for qw(file docfile);

done_testing();
