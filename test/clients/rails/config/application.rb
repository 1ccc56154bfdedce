# frozen_string_literal: true

require 'rails'
require 'active_record/railtie'

# The least that a Rails application needs. DATABASE_URL names the database.
class Shop < Rails::Application
  config.load_defaults Rails::VERSION::STRING.to_f
  config.root = File.dirname(__dir__)
  config.eager_load = false
end
