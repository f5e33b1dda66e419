fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_marker_parse::Tool>()
}
