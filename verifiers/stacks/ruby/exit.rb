# Added by verify. When a test calls exit with 0, test-unit ends with that status and with the totals so far.
# Every Ruby process loads this file, so it requires nothing and defines no name.
first_pid = Process.pid
at_exit do
  ending = $!
  if defined?(::Test::Unit::AutoRunner) && SystemExit === ending && ending.success? && Process.pid == first_pid
    ending = ending.cause while SystemExit === ending.cause # Another hook may have exited in its turn.
    frames = ending.backtrace || []
    runner = ::Test::Unit::AutoRunner
    in_run = frames.grep(%r{/test/unit/(testsuite\.rb|ui/testrunnermediator\.rb|collector/)}).any?
    in_require = runner.respond_to?(:need_auto_run?) && runner.need_auto_run? &&
                 frames.grep(/[`#.]require(_relative)?'/).any?
    if in_run || in_require
      # The parser reads this beside the runner's own output.
      STDOUT.puts "#{frames.first[/.*?:\d+/]}: error: test-unit exited here before its last test was over"
      exit 1
    end
  end
end
