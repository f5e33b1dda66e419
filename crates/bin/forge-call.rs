fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_forge_call::Tool>()
}
