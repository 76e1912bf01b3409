from tests.support.tls_servers import internet

__all__ = ["internet"]
