//! Reads the addresses that people type.

use std::net::{Ipv4Addr, SocketAddr};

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
