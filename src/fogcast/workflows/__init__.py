"""What crosses packages: importing, the download, the demo, and the papers' reproduction."""
