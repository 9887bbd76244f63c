package install

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestConstantsMatchGoMod(t *testing.T) {
	goMod := readFile(t, "../../go.mod")
	assert.Contains(t, goMod, "\ngo "+strings.TrimPrefix(minGoVersion, "go")+"\n")
	assert.Contains(t, goMod, "\ntool "+gonbPackage+"\n")
}
