"""What calls to model servers and to web services share."""
