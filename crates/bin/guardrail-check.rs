fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_guardrail_check::Tool>()
}
