# frozen_string_literal: true

# Inserts orders and items with Active Record, and prints their IDs.
require_relative 'config/environment'

order = Order.create!(customer: 'ann')
puts "ann #{order.id} #{Item.create!(order: order).id}"

customers = Array.new(100) { |n| "customer#{n}" }
order_ids = Order.insert_all!(customers.map { |customer| { customer: customer } }).pluck('id')
item_ids = Item.insert_all!(order_ids.map { |id| { order_id: id } }).pluck('id')
customers.zip(order_ids, item_ids) { |row| puts row.join(' ') }
