fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_check_run::Tool>()
}
