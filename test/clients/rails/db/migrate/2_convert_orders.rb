# frozen_string_literal: true

# The conversion.
class ConvertOrders < ActiveRecord::Migration[6.1]
  def up
    enable_extension 'snowflake'
    execute "SELECT * FROM snowflake_convert('orders')"
  end
end
