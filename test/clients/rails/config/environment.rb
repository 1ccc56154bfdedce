# frozen_string_literal: true

# Starts the application.
require_relative 'application'
Rails.application.initialize!
