fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_agent_run::Tool>()
}
