-- Whose entries a request copied into its arguments or its trace.
CREATE TABLE copies (
    author TEXT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (author, request)
) WITHOUT ROWID;

-- Ticking off named the items. Their ids were "1,2" in format 9, and an array after it.
INSERT OR IGNORE INTO copies
SELECT item.sender, request.id
FROM requests request, json_each(iif(
    json_extract(request.data, '$.skill') = 'lists.remove',
    coalesce(
        json_extract(request.data, '$.args.ids.numbers'),
        '[' || json_extract(request.data, '$.args.ids') || ']'
    ),
    '[]'
)) ticked
JOIN list_items item ON item.id = ticked.value
WHERE item.sender <> request.sender AND NOT instr(json_extract(request.data, '$.text'), item.text);

-- What a tool read was not recorded, so it counts as anyone's in the group.
INSERT OR IGNORE INTO copies
SELECT member.sender, trace.request
FROM traces trace JOIN members member USING (chat)
WHERE member.sender <> trace.sender
    AND EXISTS (SELECT 1 FROM json_tree(trace.data) WHERE key = 'uses');
