# frozen_string_literal: true

# RSpec requires this file before any of the project's own.
require 'json'

# Writes an event for each example.
module AdlRecord
  FOLDER = ENV.delete('ADL_TESTS')

  class << self
    attr_reader :outcomes

    # @return [void]
    def start
      wanted = JSON.parse(File.read(File.join(FOLDER, 'wanted.json'), encoding: 'UTF-8'))
      @keep_going = wanted['keep_going']
      @picks = wanted['only'].map { |pick| File.join(wanted['root'], pick['file']) }
      @folder = Dir.pwd
      @outcomes = []
      @record = File.open(File.join(FOLDER, 'records', 'rspec', "#{Process.pid}-#{Time.now.to_f}"), 'ab')
      @record.sync = true
      write(event: 'narrowed') unless @picks.empty?
    end

    # @return [Boolean]
    def keep_going?
      @keep_going
    end

    # @param file [String]
    # @return [Boolean]
    def wants?(file)
      @picks.empty? || @picks.include?(File.expand_path(file, @folder))
    end

    # @param file [String, nil]
    # @param title [String]
    # @param name [String]
    # @param outcome [String]
    # @param message [String]
    # @return [void]
    def test(file, title, name, outcome, message)
      @outcomes << outcome
      file &&= File.expand_path(file, @folder)
      texts = { title: title, case: name, message: message }
      texts = texts.transform_values { |text| text.to_s.dup.force_encoding('UTF-8').scrub }
      write(event: 'test', file: file, outcome: outcome, **texts)
    end

    # @param error [Exception]
    # @return [String]
    def describe(error)
      frames = RSpec.configuration.backtrace_formatter.format_backtrace(error.backtrace || [])
      ["#{error.class}: #{error.message}", *frames].map(&:b).join("\n")
    end

    # @param event [Hash]
    # @return [void]
    def write(event)
      @record.write("#{JSON.generate(event)}\n")
    end
  end

  # Hears of every example, and of every error outside one.
  module Reporter
    def example_finished(example)
      result = example.execution_result
      outcome = { passed: 'passed', failed: 'failed' }.fetch(result.status, 'skipped')
      # An example with no title gets one from its matcher, which may differ from run to run.
      name = example.metadata[:description_args].first || "[#{example.metadata[:scoped_id]}]"
      title = [*example.example_group.parent_groups.reverse.map(&:description), name].join(' > ')
      message = result.exception ? AdlRecord.describe(result.exception) : result.pending_message
      AdlRecord.test(example.metadata[:rerun_file_path], title, name, outcome, message) if result.status
      super
    end

    def notify_non_example_exception(error, context)
      file = context[/while loading (.*)\.$/, 1]
      AdlRecord.test(file, file ? '' : context, '', 'unloaded', AdlRecord.describe(error))
      super
    end
  end

  # Leaves out the files that are not wanted.
  module Configuration
    def files_to_run
      super.select { |file| AdlRecord.wants?(file) }
    end

    def fail_fast
      AdlRecord.keep_going? ? nil : super
    end
  end

  # Notes the end, and decides the exit status.
  module Runner
    def run_specs(groups)
      expected = RSpec.world.example_count(groups)
      status = super
      outcomes = AdlRecord.outcomes
      finished = outcomes.size >= expected && !outcomes.include?('unloaded')
      kept_going = AdlRecord.keep_going? && finished && outcomes.include?('failed')
      AdlRecord.write(event: 'end', is_finished: finished, kept_going: kept_going)
      kept_going ? 0 : status
    end
  end

  if FOLDER
    start
    RSpec::Core::Reporter.prepend(Reporter)
    RSpec::Core::Configuration.prepend(Configuration)
    RSpec::Core::Runner.prepend(Runner)
  end
end
