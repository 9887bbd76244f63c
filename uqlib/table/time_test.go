package table

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDateForms(t *testing.T) {
	midnight := time.Date(2024, time.January, 31, 0, 0, 0, 0, time.UTC)
	for field, offset := range map[string]time.Duration{
		"2024-01-31": 0, "2024/1/31": 0, "31.01.2024": 0, "31.01.24": 0, "31/01/2024": 0, "1/31/24": 0, "31-01-2024": 0,
		"31 Jan 2024": 0, "31-JAN-24": 0, "January 31, 2024": 0, "2024-Jan-31": 0,
		"2024-01-31T10:20:30.5Z":      10*time.Hour + 20*time.Minute + 30500*time.Millisecond,
		"2024-01-31 10:00:00+01:30":   8*time.Hour + 30*time.Minute,
		"2024-01-31 10:00:00 -0200":   12 * time.Hour,
		"2024-01-31 10:00:00.000 UTC": 10 * time.Hour,
		"1/31/2024 12:05 AM":          5 * time.Minute,
		"1/31/2024 3:00:00 pm":        15 * time.Hour,
	} {
		actual, err := newFieldsColumn(field).Times()
		require.NoError(t, err)
		assert.Equal(t, []float64{float64(midnight.Unix()) + offset.Seconds()}, actual, field)
	}
	for _, field := range []string{"2023-02-29", "2024-13-01", "2024-01-31 25:00", "2024-01-31x", "24-01-31", "5"} {
		_, err := newFieldsColumn(field).Times()
		assert.ErrorContains(t, err, "is not a date", field)
	}
}

func TestDateOrderComesFromTheColumnOrTheOption(t *testing.T) {
	assertSummaries(t, map[string]string{
		"d,y\n01/02/2024,1\n13/02/2024,2\n": "d=time[2024-02-01 2024-02-13] y=[1 2]",
		"d,y\n01/02/2024,1\n02/13/2024,2\n": "d=time[2024-01-02 2024-02-13] y=[1 2]",
	})
	const ambiguous = "d,y\n01/02/2024,1\n"
	assertErrors(t, map[string]string{
		ambiguous: "set the date-order option",
		"d,y\n13/02/2024,1\n14/02/2024,1\n02/15/2024,1\n": `"02/15/2024" is not a date`,
	})
	assertFileSummary(t, "d=time[2024-01-02] y=[1]", writeTemporaryFile(t, ambiguous), &Options{DateOrder: "mdy"})
}

func TestDurationsAreSeconds(t *testing.T) {
	actual, err := newFieldsColumn("26:30|0:00:01.5|-00:30:00").Values()
	require.NoError(t, err)
	assert.Equal(t, []float64{95400, 1.5, -1800}, actual)
}
