# frozen_string_literal: true

# Its table had Snowflake IDs from the start.
class Item < ActiveRecord::Base
  belongs_to :order
end
