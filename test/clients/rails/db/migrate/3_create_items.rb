# frozen_string_literal: true

# A table that is added after the conversion.
class CreateItems < ActiveRecord::Migration[6.1]
  def change
    create_table :items, id: :bigint, default: -> { 'snowflake_id()' } do |t|
      t.references :order, null: false, foreign_key: true
    end
  end
end
