"""The linear multiple-instance model, on a frozen encoder."""
