"""Models on other machines: Inception's Mercury, or any server with the same fill-in-the-middle API."""
