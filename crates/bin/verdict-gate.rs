fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_verdict_gate::Tool>()
}
