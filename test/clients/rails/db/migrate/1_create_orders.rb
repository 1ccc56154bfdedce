# frozen_string_literal: true

# The table as it was, with an integer key.
class CreateOrders < ActiveRecord::Migration[6.1]
  def change
    create_table :orders, id: :serial do |t|
      t.text :customer, null: false
    end
  end
end
