//! Certificates, proxies and redirects.

use super::*;

#[test]
fn a_company_authority_is_trusted_through_ssl_cert_file() {
    let (server, authority) = FakeProvider::over_tls(Response::text("ok"));
    let mut bed = using("groq", &server);
    configure(&mut bed, "retries: 0");
    assert_failed(&say_hi(&bed), "UnknownIssuer");

    bed.set("SSL_CERT_FILE", bed.repo().join("ca.pem").display());
    assert_failed(&say_hi(&bed), "SSL_CERT_FILE: no PEM certificate");
    bed.write("ca.pem", authority);
    assert_replied(&say_hi(&bed), "ok");
}

#[test]
fn a_proxy_carries_calls_to_other_hosts_but_not_to_this_one() {
    let (proxy, local) = (
        FakeProvider::scripted([Response::text("proxied")]),
        FakeProvider::scripted([Response::text("direct")]),
    );
    let mut bed = using("openai", &local);
    bed.set("HTTP_PROXY", proxy.url());
    assert_replied(&say_hi(&bed), "direct");
    bed.set("OPENAI_BASE_URL", "http://models.invalid/v1/");
    assert_replied(&say_hi(&bed), "proxied");
    assert_eq!(proxy.requests()[0].path, "http://models.invalid/v1/chat/completions");
}

#[test]
fn neither_key_nor_prompt_follows_a_redirect_to_another_origin() {
    let elsewhere = FakeProvider::scripted([Response::text("ok")]);
    let redirect = |to: &str| Response::json(307, Value::Null).header("location", to);
    assert_failed(&ask("anthropic", [redirect(&elsewhere.url())]).0, "a redirect, not followed");
    assert!(elsewhere.requests().is_empty());
    assert_replied(&ask("anthropic", [redirect("/v2/messages"), Response::text("ok")]).0, "ok");
}
