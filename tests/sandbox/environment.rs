use super::{OUTPUT, commit_check, for_each_user};

const SECRETS: [(&str, &str); 5] = [
    ("DATABASE_URL", "postgres://shop:walrus77@db/shop"),
    ("MYSQL_PWD", "walrus77"),
    ("SLACK_WEBHOOK_URL", "https://hooks.example/services/walrus77"),
    ("PIP_INDEX_URL", "https://ci:walrus77@packages.example/simple"),
    ("HTTPS_PROXY", "http://me:walrus77@proxy.example"),
];

#[test]
fn a_check_gets_no_variable_that_is_not_listed() {
    for_each_user(|mut place| {
        SECRETS.into_iter().for_each(|(name, value)| place.set(name, value));
        // Counted, so that redaction cannot be what hides it. The guard's parent is check-run.
        let script = "caller=$(ps -o ppid= $PPID); { env; cat /proc/${caller// }/environ; } 2>&1 | grep -ac walrus77; echo $USER";
        commit_check(&place, script, "");
        assert_eq!(place.ok(OUTPUT), "0\ntester");
    });
}

#[test]
fn what_is_passed_on_purpose_is_redacted() {
    for_each_user(|mut place| {
        SECRETS.into_iter().for_each(|(name, value)| place.set(name, value));
        let names = SECRETS.map(|(name, _)| name).join(", ");
        commit_check(
            &place,
            "env | grep -c walrus77; env | grep walrus77; false",
            &format!("sandbox: {{env: [{names}]}}"),
        );
        let dossier = place.run("echo '{}' | ADL_LOG=json check-run 2>&1").stdout;
        assert!(
            dossier.contains(r#""stdout":"5\n"#) && dossier.contains("MYSQL_PWD=[redacted]"),
            "{dossier}"
        );
        assert!(!dossier.contains("walrus77"), "{dossier}");
    });
}
