# frozen_string_literal: true

# Its table was converted.
class Order < ActiveRecord::Base
end
