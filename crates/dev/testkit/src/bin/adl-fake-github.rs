//! `fake-github FOLDER`: prints the variables that point at the server, a blank line, and then
//! each dispatch as a line of JSON, until it is killed.

use std::process::ExitCode;
use std::time::Duration;

use adl_testkit::fake_github::FakeGitHub;

fn main() -> ExitCode {
    let Some(Ok(folder)) = std::env::args_os().nth(1).map(std::path::absolute) else {
        eprintln!("usage: fake-github FOLDER");
        return ExitCode::from(2);
    };
    let server = FakeGitHub::start(&folder);
    for (name, value) in server.env() {
        println!("{name}={value}");
    }
    println!();
    loop {
        for dispatch in server.state().dispatches.drain(..) {
            println!("{}", serde_json::json!(dispatch));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
