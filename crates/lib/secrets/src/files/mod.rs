//! Tells the files that hold credentials, by name or by shape. They are named and never shown.

mod names;
mod shapes;

use names::Name;

/// Whether this file holds credentials. `path` is from the repository's root.
pub fn is_credential_file(path: &str, content: &[u8]) -> bool {
    let name = Name::of(path);
    if name == Name::Ordinary || content.trim_ascii().is_empty() {
        return false;
    }
    let text = String::from_utf8_lossy(content);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    match name {
        Name::Credentials => true,
        Name::Settings => {
            shapes::sets_secret(text) || shapes::is_lone_secret(text) || shapes::is_known(text)
        }
        Name::Other if shapes::is_only_variables(text) && shapes::sets_secret(text) => true,
        _ => shapes::is_known(text),
    }
}

/// False when the path alone rules it out, so that the file need not be read.
pub fn may_be_credential_file(path: &str) -> bool {
    Name::of(path) != Name::Ordinary
}

/// Passes the secrets that a credential file sets to [`hide_value`](crate::hide_value), for output
/// of code that may have read the file.
pub fn hide_values_in(content: &[u8]) {
    shapes::secrets(&String::from_utf8_lossy(content)).for_each(crate::hide_value);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key() -> String {
        format!("-----BEGIN {} KEY-----\n{}\n", "PRIVATE", "MIIE".repeat(16))
    }

    #[test]
    fn some_names_are_enough() {
        let paths = ".env api/.env.production .ENV.local prod.env .env.bak .env~ .env-staging \
            .netrc home/.pgpass .ssh/id_ed25519 id_rsa_deploy prod.tfvars a.auto.tfvars.json \
            terraform.tfstate.backup .kube/config kubeconfig release.jks config/master.key \
            .aws/credentials credentials.json client_secret_1.json .git-credentials .dev.vars";
        for path in paths.split_whitespace() {
            assert!(is_credential_file(path, b"anything\n"), "{path}");
            assert!(!is_credential_file(path, b"\n"), "{path}");
        }
    }

    #[test]
    fn settings_count_once_they_hold_a_secret() {
        for (path, harmless, secret) in [
            (
                ".npmrc",
                "//r.example.com/:_authToken=${NPM_TOKEN}",
                "//r.example.com/:_authToken=abc1",
            ),
            ("db/password.txt", "Ask the team for it.", "db-q5n2g\n"),
            (".m2/settings.xml", "<password>${env.PW}</password>", " <password>abc1</password>"),
            (
                "NuGet.Config",
                r#"<add key="a" value="b" />"#,
                r#"<add key="ClearTextPassword" value="abc1" />"#,
            ),
            (".envrc", "use flake", "export DB_PASS='abc1'"),
            (".pypirc", "[pypi]\nusername = me", "[pypi]\npassword = abc1"),
            ("secrets.yml", "password: <%= ENV['PW'] %>", "production:\n  secret_key_base: abc1"),
            (
                "auth.json",
                r#"{"password": "Your password"}"#,
                r#"{"a":{"user":"b","password":"abc1"}}"#,
            ),
            ("tests/fixtures/.env", "BASIC=basic", "URL=mysql://shop:abc1@db"),
        ] {
            assert!(!is_credential_file(path, harmless.as_bytes()), "{path}");
            assert!(is_credential_file(path, secret.as_bytes()), "{path}");
        }
    }

    #[test]
    fn a_shape_counts_under_any_name_but_that_of_code_or_an_example() {
        for text in [
            &key(),
            &format!("{{\"type\": \"service_account\", \"private_key\": {:?}}}", key()),
            "# shop\nexport HOST=db\nDB_PASSWORD=abc1\n",
            "[default]\naws_secret_access_key = abc1\n",
            "kind: Config\nusers:\n- user:\n    client-key-data: YWJj\n",
            "kind: Secret\ndata:\n  url: YWJj\n",
            r#"{"auths": {"ghcr.io": {"auth": "YWJj"}}}"#,
            r#"{"terraform_version": "1.9.0", "lineage": "a"}"#,
            "machine example.com login me password abc1\n",
        ] {
            assert!(is_credential_file("deploy/prod", text.as_bytes()), "{text}");
            for path in ["tests/test_keys.py", "docs/keys.md", ".env.example", "prod.sample.yaml"] {
                assert!(!is_credential_file(path, text.as_bytes()), "{path}");
            }
        }
    }

    #[test]
    fn near_misses_are_ordinary_files() {
        for (path, text) in [
            ("src/env.ts", "export const env = {}"),
            (".env.d.ts", "declare const A: string"),
            ("id_rsa.pub", "ssh-rsa AAAA"),
            ("ca.pem", "-----BEGIN CERTIFICATE-----\nMIIE"),
            ("compose.yaml", "services:\n  db:\n    environment:\n      DB_PASSWORD: abc1\n"),
            ("secret.yaml", "kind: Secret\ndata:\n  password: {{ .Values.password }}\n"),
            ("build.sh", "API_TOKEN=abc1\nOUT=$(make)\n"),
            ("start.sh", "API_TOKEN=abc1 ./serve\n"),
            ("tests/static/config.toml", "SECRET_KEY=\"config\"\n"),
            ("versions.conf", "NODE=22\nCACHE_KEY=v1\n"),
        ] {
            assert!(!is_credential_file(path, text.as_bytes()), "{path}");
        }
    }

    #[test]
    fn only_a_files_secrets_are_hidden_by_value() {
        hide_values_in(
            b"STAGE=production\nDB_PASSWORD=\"walrus tusk\" # old\nMQ=amqp://a:narwhal7@mq\n",
        );
        let shown = crate::redact("production, walrus tusk, narwhal7");
        assert_eq!(shown, "production, [redacted], [redacted]");
    }
}
