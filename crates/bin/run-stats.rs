fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_run_stats::Tool>()
}
