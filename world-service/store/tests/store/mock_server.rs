//! A stand-in for PostgreSQL's login. It refuses everybody, with a message that says what they sent and how.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

const SSL_REQUEST: [u8; 4] = 80_877_103_u32.to_be_bytes();

/// A file that `certificates/make.sh` made.
pub fn fixture(name: &str) -> String {
    format!("{}/tests/store/certificates/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Listens on 127.0.0.1, with TLS if it has a certificate, and returns the port.
/// It turns the user `tls` away without TLS, and the user `plain` with it, as `pg_hba.conf` can.
pub fn start(certificate: Option<&str>) -> u16 {
    let (listener, tls) = (TcpListener::bind("127.0.0.1:0").unwrap(), certificate.map(tls));
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            // A client that refuses the certificate hangs up.
            let _ = receive(client, tls.clone());
        }
    });
    port
}

fn tls(certificate: &str) -> Arc<ServerConfig> {
    #[allow(deprecated, reason = "it is the provider that Troupe uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let chain = |name| Vec::from_iter(CertificateDer::pem_file_iter(fixture(name)).unwrap().flatten());
    let key = provider.key_provider.load_private_key(PemObject::from_pem_file(fixture("test.key")).unwrap());
    let identity = SingleCertAndKey::from(CertifiedKey::new(chain(certificate), key.unwrap()));
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(chain("root.crt"));
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients.allow_unauthenticated().build().unwrap());
    config.with_cert_resolver(Arc::new(identity)).into()
}

fn receive(mut client: TcpStream, tls: Option<Arc<ServerConfig>>) -> io::Result<()> {
    let first = read_message(&mut client)?;
    if first != SSL_REQUEST {
        return refuse(&mut client, &first, "plain text");
    }
    let Some(tls) = tls else { return client.write_all(b"N") };
    client.write_all(b"S")?;
    let mut client = StreamOwned::new(ServerConnection::new(tls).unwrap(), client);
    let startup = read_message(&mut client)?;
    let how = format!(
        "{:?} name={:?} certified={}",
        client.conn.protocol_version().unwrap(),
        client.conn.server_name(),
        client.conn.peer_certificates().is_some()
    );
    refuse(&mut client, &startup, &how)
}

fn refuse(client: &mut (impl Read + Write), startup: &[u8], how: &str) -> io::Result<()> {
    let parameters = String::from_utf8_lossy(&startup[4..]).replace('\0', " ");
    if parameters.contains(if how == "plain text" { "user tls " } else { "user plain " }) {
        return write_message(client, b'E', b"SFATAL\0C28000\0Mno pg_hba.conf entry\0\0");
    }
    // It asks for the password in clear.
    write_message(client, b'R', &3_u32.to_be_bytes())?;
    client.read_exact(&mut [0])?;
    let password = String::from_utf8_lossy(&read_message(client)?).replace('\0', "");
    let report = format!("SFATAL\0C28P01\0Mheard <{password}> in {how}: {parameters}\0\0");
    write_message(client, b'E', report.as_bytes())
}

fn read_message(client: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    client.read_exact(&mut length)?;
    let mut body = vec![0; u32::from_be_bytes(length) as usize - 4];
    client.read_exact(&mut body).map(|()| body)
}

fn write_message(client: &mut impl Write, kind: u8, body: &[u8]) -> io::Result<()> {
    client.write_all(&[&[kind][..], &(body.len() as u32 + 4).to_be_bytes(), body].concat())?;
    client.flush()
}
