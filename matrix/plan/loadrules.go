package plan

// LoadRules reads only the rules for logs, so it needs no project that builds. It finds the
// configuration as Load does.
func LoadRules(dir, config string) ([]Rule, error) {
	c, err := readConfig(dir, config)
	if err != nil {
		return nil, err
	}
	return logRules(c.Rules)
}
