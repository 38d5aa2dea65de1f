//! Reads the addresses that people type.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// Reads `IP:PORT` or `localhost:PORT`. Port 0 asks for any free port.
pub(crate) fn listen_address(text: &str) -> Option<SocketAddr> {
    match text.split_once(':') {
        Some((host, port)) if host.eq_ignore_ascii_case("localhost") => {
            Some((Ipv4Addr::LOCALHOST, port.parse().ok()?).into())
        }
        _ => text.parse().ok(),
    }
}

/// Whether `text` is a `HOST:PORT` that could be dialled. The name is not looked up.
pub(crate) fn is_host_and_port(text: &str) -> bool {
    if let Ok(address) = text.parse::<SocketAddr>() {
        return address.port() != 0;
    }
    let Some((host, port)) = text.split_once(':') else { return false };
    // Underscores are not DNS, but container names have them.
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    !host.is_empty()
        && host.bytes().all(is_name_byte)
        && port.bytes().all(|byte| byte.is_ascii_digit())
        && port.parse::<u16>().is_ok_and(|port| port != 0)
}

/// The name in a `HOST:PORT`, as a certificate would have it.
pub(crate) fn host_of(address: &str) -> &str {
    address.rsplit_once(':').map_or(address, |(host, _)| host).trim_matches(['[', ']'])
}

/// Any other name may lead anywhere, so it is not looked up.
pub(crate) fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| !is_remote(ip))
}

pub(crate) fn is_remote(ip: IpAddr) -> bool {
    !ip.to_canonical().is_loopback()
}

/// The addresses in a list with commas between, if there are any and each could be dialled.
pub(crate) fn listed(text: &str) -> Option<Vec<String>> {
    let addresses: Vec<&str> = text.split([',', ' ']).filter(|address| !address.is_empty()).collect();
    (!addresses.is_empty() && addresses.iter().all(|address| is_host_and_port(address)))
        .then(|| addresses.into_iter().map(String::from).collect())
}

/// What this machine calls itself.
pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// What others call this process.
pub fn process_name() -> String {
    format!("{}:{}", host_name(), std::process::id())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_and_port_has_both_and_nothing_else() {
        for good in ["world:7411", "troupe_world-1.local:1", "10.0.0.1:65535", "[::1]:7411"] {
            assert!(is_host_and_port(good), "{good}");
        }
        for bad in ["", "a", "a:", ":1", "a:0", "a:+1", "a:65536", "a b:1", "::1:7", "http://a:1", "a:1/"] {
            assert!(!is_host_and_port(bad), "{bad}");
        }
    }
}
