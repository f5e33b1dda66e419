fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_diff_budget::Tool>()
}
