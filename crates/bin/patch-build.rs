fn main() -> std::process::ExitCode {
    adl_runner::main::<adl_patch_build::Tool>()
}
