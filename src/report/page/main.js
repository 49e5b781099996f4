// Builds the page from the one or two records inside it.

function showRecord(page, record) {
    const view = new RecordView(record);
    const { heading, error, advice, jobs, graph, script, details, stages, tables } = view.parts;
    setChildren(
        page,
        heading,
        error,
        totalTiles(record),
        advice,
        jobs,
        html("div.workbench", graph, script, details),
        stages,
        tables,
    );
    view.show(mainJob(record));
}

function showComparison(page, records) {
    const comparison = new Comparison(records);
    setChildren(page, comparison.parts);
    comparison.start();
}

function start() {
    const records = JSON.parse(document.getElementById("records").textContent);
    const page = html("main");
    document.body.append(masthead(records.length > 1 ? "Two jobs compared" : "Job report"), page);
    try {
        records.forEach(prepareRecord);
        document.title = `${records.map(recordName).join(" vs ")} · tarn`;
        if (records.length > 1) showComparison(page, records);
        else showRecord(page, records[0]);
    } catch (error) {
        setChildren(
            page,
            errorPanel({
                error: {
                    message: "cannot draw this record",
                    hint: `It is not as tarn writes them: ${error.message}.`,
                },
            }),
        );
        throw error;
    }
}

start();
