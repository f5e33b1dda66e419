fn main() -> std::process::ExitCode {
    adl_sandbox::main()
}
