fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_conflict_merge::Tool>()
}
