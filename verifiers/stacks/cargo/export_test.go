package cargo

// HostTarget is the target of the machine that runs the tests.
func HostTarget() string { return hostTarget() }
