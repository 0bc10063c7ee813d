//! Which HTTPS servers the commands trust.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc")]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The certificates of a PEM file, of which there is at least one.
pub fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let unreadable = || format!("cannot read a PEM certificate from {}", file.display());
    let chain: Vec<_> = CertificateDer::pem_file_iter(file).and_then(Iterator::collect).with_context(unreadable)?;
    ensure!(!chain.is_empty(), unreadable());
    Ok(chain)
}

/// Trusts a server that presents one of the certificates in `file`, or one that they signed.
pub fn only(file: &Path) -> Result<ClientConfig> {
    let (given, provider, mut roots) = (read_certificates(file)?, Arc::new(cryptography()), RootCertStore::empty());
    roots.add_parsable_certificates(given.clone());
    let signed = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build()?;
    let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(config.dangerous().with_custom_certificate_verifier(Arc::new(Pinned { given, signed })).with_no_client_auth())
}

/// `openssl req -x509` makes an authority's certificate, often with no name in it, which the web's rules refuse from a
/// server. A server that holds the key of the very certificate that the user gave needs no such rules.
#[derive(Debug)]
struct Pinned {
    given: Vec<CertificateDer<'static>>,
    signed: Arc<WebPkiServerVerifier>,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.given.contains(presented) {
            return Ok(ServerCertVerified::assertion());
        }
        self.signed.verify_server_cert(presented, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.signed.supported_verify_schemes()
    }
}
