fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_prompt_fit::Tool>()
}
