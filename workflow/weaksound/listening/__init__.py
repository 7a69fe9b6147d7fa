"""Questions for a listener: the review of suspects and hits, and the audit."""
