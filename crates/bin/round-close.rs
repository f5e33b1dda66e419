fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_round_close::Tool>()
}
