// Colours a script. It only has to be near: tarn's parsers have the last word.

const KEYWORDS = new Set(
    `ADD ALL ALTER AND ANTISEMIJOIN APPLY AS ASC BEGIN BETWEEN BUCKETS BULK BY CASE CATCH CLUSTERED
    COLUMNSTORE COMMIT COPY CREATE CROSS DATABASE DECLARE DELETE DESC DISTINCT DISTRIBUTED
    DISTRIBUTION DROP ELSE END EXCEPT EXEC EXECUTE EXISTS EXPLODE EXTERNAL EXTRACT FETCH FOR FROM
    FULL FUNCTION GO GROUP HASH HAVING HEAP IF IN INDEX INNER INSERT INTEGRITY INTERSECT INTO IS JOIN
    LEFT LIKE LOAD MATCHED MERGE MOVE NOT NULL OFFSET ON OR ORDER OUTER OUTPUT OVER PARTITION
    PARTITIONED PRINT PROCEDURE RANGE RENAME REPLICATE RETURN RIGHT ROBIN ROLLBACK ROUND ROUND_ROBIN
    ROWS SCHEMA SELECT SEMIJOIN SET SWITCH TABLE THEN THROW TO TOP TRAN TRANSACTION TRUNCATE TRY UNION
    UPDATE USE USING VALUES VIEW VIOLATION WHEN WHERE WHILE WITH`.split(/\s+/),
);

function tokenPattern(comment, string) {
    const kinds = {
        comment: new RegExp(`${comment}.*|/\\*[^]*?(?:\\*/|$)`),
        string,
        name: /\[[^\]\n]{0,256}\]/,
        variable: /@+[\p{L}\w]+/u,
        number: /\d[\w.]*/,
        word: /[\p{L}_#][\p{L}\w]*/u,
    };
    return new RegExp(
        Object.entries(kinds)
            .map(([kind, { source }]) => `(?<${kind}>${source})`)
            .join("|"),
        "gu",
    );
}

const DIALECTS = {
    usql: {
        name: "U-SQL",
        tokens: tokenPattern("//", /@"[^"]*"|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/),
        fold: (word) => word,
    },
    tsql: {
        name: "T-SQL",
        tokens: tokenPattern("--", /N?'[^']*'?/),
        fold: (word) => word.toUpperCase(),
    },
};

const lineText = (tokens) =>
    tokens
        .map(({ text }) => text)
        .join("")
        .trim();

// T-SQL needs no semicolons, so some words end the statement before them too.
const NEW_STATEMENT =
    /^(?:$|SET\s+@|(?:ALTER|BEGIN|COMMIT|CREATE|DECLARE|DROP|END|EXEC|EXECUTE|GO|IF|PRINT|WHILE)\b)/i;

function continuesStatement(previous, line) {
    const code = previous.filter(({ kind }) => kind !== "comment");
    return !lineText(code).endsWith(";") && !NEW_STATEMENT.test(lineText(line));
}

// Gives each line as a list of {text, kind}. Plain text has no kind.
function colourLines(script, dialect) {
    const lines = [[]];
    const add = (text, kind) =>
        text.split(/\r?\n/).forEach((piece, index) => {
            if (index) lines.push([]);
            if (piece) lines.at(-1).push({ text: piece, kind });
        });
    let done = 0;
    for (const { 0: text, index, groups } of script.matchAll(dialect.tokens)) {
        const kind = Object.keys(groups).find((name) => groups[name] != null);
        if (kind === "name" || (kind === "word" && !KEYWORDS.has(dialect.fold(text)))) continue;
        add(script.slice(done, index));
        add(text, kind);
        done = index + text.length;
    }
    add(script.slice(done));
    if (!lines.at(-1).length) lines.pop();
    return lines;
}
