fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_report_render::Tool>()
}
