# frozen_string_literal: true

require_relative '../config/environment'
require 'rails/test_help'

# Loading fixtures resets each table's sequence, if Rails believes that it has one.
class KeysTest < ActiveSupport::TestCase
  fixtures :orders, :items

  test 'new rows follow the fixtures' do
    order = Order.create!(customer: 'ann')

    assert_equal orders(:first), items(:first).order
    assert_equal [orders(:first), order], Order.order(:id).to_a
    assert_operator order.id, :>, 2**53
  end
end
