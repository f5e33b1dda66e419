//! Go: the standard library, this repository's modules, and what `go.mod` requires.

use adl_ecosystems::Manifest;
use adl_ecosystems::known::go::GO;
use adl_text::paths::child;
use bstr::ByteSlice;

use crate::imports::{ImportSite, Resolution, Resolver, dependencies, is_listed, is_within, join};

pub(super) static RESOLVER: Resolver = Resolver {
    ecosystem: &GO,
    is_standard,
    resolve,
    pattern: r#"^(import |[[:space:]]+)([A-Za-z0-9_.]+ )?"[A-Za-z0-9_./~-]+"[[:space:]]*$"#,
    module_in: |found| found.split('"').nth(1).unwrap_or_default(),
    also_searched: &[],
};

const STANDARD: &str = "C archive/tar archive/zip bufio bytes cmp compress/bzip2 compress/flate compress/gzip compress/lzw \
    compress/zlib container/heap container/list container/ring context crypto crypto/aes crypto/cipher \
    crypto/des crypto/dsa crypto/ecdh crypto/ecdsa crypto/ed25519 crypto/elliptic crypto/fips140 \
    crypto/hkdf crypto/hmac crypto/hpke crypto/md5 crypto/mlkem crypto/mlkem/mlkemtest crypto/pbkdf2 \
    crypto/rand crypto/rc4 crypto/rsa crypto/sha1 crypto/sha256 crypto/sha3 crypto/sha512 crypto/subtle \
    crypto/tls crypto/x509 crypto/x509/pkix database/sql database/sql/driver debug/buildinfo debug/dwarf \
    debug/elf debug/gosym debug/macho debug/pe debug/plan9obj embed encoding encoding/ascii85 \
    encoding/asn1 encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob encoding/hex \
    encoding/json encoding/pem encoding/xml errors expvar flag fmt go/ast go/build go/build/constraint \
    go/constant go/doc go/doc/comment go/format go/importer go/parser go/printer go/scanner go/token \
    go/types go/version hash hash/adler32 hash/crc32 hash/crc64 hash/fnv hash/maphash html html/template \
    image image/color image/color/palette image/draw image/gif image/jpeg image/png index/suffixarray io \
    io/fs io/ioutil iter log log/slog log/syslog maps math math/big math/bits math/cmplx math/rand \
    math/rand/v2 mime mime/multipart mime/quotedprintable net net/http net/http/cgi net/http/cookiejar \
    net/http/fcgi net/http/httptest net/http/httptrace net/http/httputil net/http/pprof net/mail \
    net/netip net/rpc net/rpc/jsonrpc net/smtp net/textproto net/url os os/exec os/signal os/user path \
    path/filepath plugin reflect regexp regexp/syntax runtime runtime/cgo runtime/coverage runtime/debug \
    runtime/metrics runtime/pprof runtime/race runtime/trace slices sort strconv strings structs sync \
    sync/atomic syscall testing testing/cryptotest testing/fstest testing/iotest testing/quick \
    testing/slogtest testing/synctest text/scanner text/tabwriter text/template text/template/parse time \
    time/tzdata unicode unicode/utf16 unicode/utf8 unique unsafe weak \
    encoding/json/v2 encoding/json/jsontext syscall/js";

fn is_standard(module: &str) -> bool {
    is_listed(STANDARD, module)
}

fn resolve(site: &ImportSite) -> Resolution {
    let module = site.module();
    let manifests = site.manifests();
    let nearest = &manifests[..manifests.len().min(1)];
    let folder_in = |manifest: &Manifest| {
        let name = manifest.names.iter().find(|name| is_within(module, name, "/"))?;
        join(&manifest.folder, &module[name.len()..])
    };
    let is_package =
        |folder: &String| site.project.names_in(folder).iter().any(|name| name.ends_with(".go"));
    let own = nearest.iter().find_map(|manifest| folder_in(manifest));
    let is_in_another_module =
        || site.all_manifests().iter().filter_map(|it| folder_in(it)).any(|it| is_package(&it));
    if own.as_ref().is_some_and(is_package)
        || dependencies(nearest).any(|required| is_within(module, required, "/"))
        || is_in_another_module()
        || site.is_imported(|known| known == module)
    {
        return Resolution::Found;
    }
    let is_left_out = |line: &[u8]| {
        let needs_newer_go = line.starts_with(b"//go:build go1.") && !module.contains('.');
        line.starts_with(b"//go:build ignore") || needs_newer_go
    };
    if site.text().lines().any(is_left_out) {
        return Resolution::Unsure(
            "a build constraint keeps this file out of the ordinary build".into(),
        );
    }
    match own {
        Some(folder) => site.missing_file(&[child(&folder, "generated.go")]),
        None => site.undeclared(nearest),
    }
}
