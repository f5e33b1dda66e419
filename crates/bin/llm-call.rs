fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_llm_call::Tool>()
}
