package hadoopconf

import (
	"regexp"
	"strings"
)

var (
	// Dataproc writes "capacity-scheduler:KEY", and Apache's image "CAPACITY-SCHEDULER.XML_KEY".
	filePrefix = regexp.MustCompile(`^(?:[a-z-]+:|[A-Z_-]+[._]XML_)(yarn\..*)`)
	// Java's syntax would end the key at Dataproc's colon.
	dataprocLine = regexp.MustCompile(`(?m)^[ \t]*(?:capacity-scheduler|yarn):(yarn\.)`)

	// Other images spell a key as a shell variable, as in YARN_CONF_yarn_scheduler_minimum___allocation___mb.
	shellVariable = regexp.MustCompile(`^[A-Z_]+_CONF_(yarn_.*)`)
	shellSpelling = strings.NewReplacer("___", "-", "__", "_", "_", ".")
)

// plainKey returns a key as Hadoop gets it, without the prefix that names its file.
func plainKey(key string) string {
	key = strings.TrimSpace(key)
	if strings.HasPrefix(key, "yarn.") || !strings.Contains(key, "yarn") {
		return key
	}
	if match := filePrefix.FindStringSubmatch(key); match != nil {
		return match[1]
	}
	if match := shellVariable.FindStringSubmatch(key); match != nil {
		return shellSpelling.Replace(match[1])
	}
	return key
}
