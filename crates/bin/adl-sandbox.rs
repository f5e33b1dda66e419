fn main() -> std::process::ExitCode {
    adl_exec::sandbox::main()
}
