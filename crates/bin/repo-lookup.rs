fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_repo_lookup::Tool>()
}
