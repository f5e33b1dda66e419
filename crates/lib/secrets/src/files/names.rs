//! What a file's path says of the credentials in it.

const CREDENTIALS: &str = ".netrc _netrc .pgpass .git-credentials .htpasswd .vault-token \
    .vault_pass .vault-password .s3cfg .boto .dockercfg .secrets .dev.vars kubeconfig credentials \
    credentials.json credentials.toml .credentials.json";
const CREDENTIAL_ENDINGS: &str =
    ".p12 .pfx .jks .keystore .kdbx .ppk .tfvars .tfvars.json .tfstate .kubeconfig";
const SSH_KEYS: &str = "id_rsa id_dsa id_ecdsa id_ed25519";
const SETTINGS: &str = ".npmrc .yarnrc .yarnrc.yml .pypirc .envrc .flaskenv .my.cnf .terraformrc \
    pip.conf auth.json auth.toml gradle.properties local.properties key.properties \
    keystore.properties local.settings.json rclone.conf settings.xml nuget.config";
const SETTINGS_WORDS: &str = "secret secrets credential credentials creds kubeconfig";
const EXAMPLE_WORDS: &str = "example examples sample template tmpl tpl dist schema j2 jinja";
const TEST_FOLDERS: &str = "test tests __tests__ spec fixtures __fixtures__ testdata";
const BACKUP_ENDINGS: &str = "~ .bak .backup .old .orig .save";
/// A key inside code or prose is redacted, and the rest of the file stays readable.
const CODE_AND_PROSE: &str = "adoc astro c cc cjs clj cpp cs css cts dart erb erl ex exs go gradle \
    groovy h hpp hs html ipynb java js jsx kt kts lock lua m md mdx mjs mts nix php pl proto py pyi \
    r rb rs rst scala scss snap sql svelte svg swift tf ts tsx vue zig";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    /// Made for credentials.
    Credentials,
    /// Often holds a secret, and often none.
    Settings,
    /// Only its shape can tell.
    Other,
    /// The same, among tests, where a made-up password is usual.
    Fixture,
    /// Code, prose or an example.
    Ordinary,
}

impl Name {
    pub fn of(path: &str) -> Self {
        let path = path.to_ascii_lowercase();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let name = list(BACKUP_ENDINGS).find_map(|end| name.strip_suffix(end)).unwrap_or(name);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let says = |words| name.split(['.', '-', '_']).any(|word| has(words, word));
        if has(CODE_AND_PROSE, extension) || says(EXAMPLE_WORDS) {
            return Self::Ordinary;
        }
        let is_for_tests = folder.split('/').any(|folder| has(TEST_FOLDERS, folder));
        let is_env = extension == "env"
            || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']));
        let is_for_credentials = is_env
            || has(CREDENTIALS, name)
            || list(CREDENTIAL_ENDINGS).any(|ending| name.ends_with(ending))
            || (extension.is_empty() && list(SSH_KEYS).any(|key| name.starts_with(key)))
            || (extension == "json" && name.starts_with("client_secret"))
            || (extension == "key" && !says("pub public gpg"))
            || (name == "config" && folder.ends_with(".kube"));
        match is_for_credentials {
            true if !is_for_tests => Self::Credentials,
            true => Self::Settings,
            false if is_for_tests => Self::Fixture,
            false if has(SETTINGS, name) || says(SETTINGS_WORDS) => Self::Settings,
            false if matches!(extension, "" | "txt") && says("password token key") => {
                Self::Settings
            }
            false => Self::Other,
        }
    }
}

fn list(words: &str) -> impl Iterator<Item = &str> {
    words.split(' ')
}

fn has(words: &str, word: &str) -> bool {
    list(words).any(|listed| listed == word)
}
