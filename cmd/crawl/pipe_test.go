package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/job"
)

func TestAReaderThatLeftIsRecognisedOnThisSystem(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	_, err = writer.WriteString("record\n")
	assert.True(t, job.ReaderLeft(err), "%v", err)

	require.NoError(t, writer.Close())
	_, err = writer.WriteString("record\n")
	assert.False(t, job.ReaderLeft(err), "%v", err)
}
