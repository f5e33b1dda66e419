fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_repo_context::Tool>()
}
