use super::{CONFIG, OUTPUT, STATUS, commit_check, for_each_user};

/// Holds the pipe open, in a session of its own and with no parent, once the reader has it too.
#[cfg(target_os = "linux")]
const DAEMON: &str = "exec 3> @/tmp/pipe; (setsid sleep 600 >/dev/null 2>&1 &); echo started >&3";
#[cfg(not(target_os = "linux"))]
const DAEMON: &str = "exec 3> @/tmp/pipe; (sleep 600 >/dev/null 2>&1 &); echo started >&3";
const PIPE: &str = "sandbox: {write: [@/tmp]}";

// In each, the reader of the pipe ends only when every process that holds it has.

#[test]
fn nothing_outlives_a_check_that_passes() {
    for_each_user(|place| {
        commit_check(&place, DAEMON, PIPE);
        let said = place.ok(&format!("mkfifo ../tmp/pipe; cat ../tmp/pipe & {STATUS}; wait"));
        assert_eq!(said, "started\npass");
    });
}

#[test]
fn nothing_outlives_a_timeout() {
    for_each_user(|place| {
        commit_check(&place, &format!("trap '' TERM; {DAEMON}; sleep 600"), PIPE);
        place
            .ok(&format!("sed -i.old 's/seconds: 60/seconds: 3/' {CONFIG}; git commit -qam short"));
        let said = place.ok(&format!("mkfifo ../tmp/pipe; cat ../tmp/pipe & {STATUS}; wait"));
        assert_eq!(said, "started\nunverified");
    });
}

#[test]
fn nothing_outlives_a_killed_check_run() {
    for bed in ["on", "off"] {
        for_each_user(|mut place| {
            place.set("ADL_SANDBOX", bed);
            commit_check(&place, &format!("{DAEMON}; sleep 600"), PIPE);
            let script = "mkfifo ../tmp/pipe; check-run <<< '{}' & tool=$!
                { read -r word; kill -9 $tool; cat; echo $word; } < ../tmp/pipe";
            assert_eq!(place.ok(script), "started");
        });
    }
}

#[test]
fn a_check_cannot_signal_the_users_programs() {
    let enforced = adl_exec::sandbox::probe().map(|found| found.enforced).unwrap_or_default();
    if !enforced.contains(&adl_dossier::Protection::Signals) {
        return;
    }
    for_each_user(|place| {
        commit_check(
            &place,
            "kill $(cat @/tmp/pid) 2>/dev/null || echo refused; sleep 9 & kill $! && echo own",
            PIPE,
        );
        let script = format!("sleep 600 & echo $! > ../tmp/pid; {OUTPUT}; kill $!");
        assert_eq!(place.ok(&script), "refused\nown");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_unix_socket_is_out_of_reach_until_config_opens_it() {
    for_each_user(|place| {
        let service = std::os::unix::net::UnixListener::bind(place.root().join("tmp/service"))
            .expect("a socket");
        service.set_nonblocking(true).expect("a mode");
        // Git's own client, so that the test needs no other program.
        let script = "git credential-cache --socket @/tmp/service get < /dev/null || { echo @/tmp/service: permission denied; false; }";
        commit_check(&place, script, "");
        // Where Landlock knows sockets the one is named, and elsewhere all have to be opened.
        let said = place.ok(super::PROBLEM);
        let line = &said[said.find("sandbox: {").expect("a line to add")..];
        assert!(service.accept().is_err());

        service.set_nonblocking(false).expect("a mode");
        let answer = std::thread::spawn(move || std::io::read_to_string(service.accept()?.0));
        commit_check(&place, script, line);
        assert_eq!(place.ok(STATUS), "pass");
        assert!(answer.join().expect("a thread").expect("a request").contains("action=get"));
    });
}
