def with_openssl(folder, wolfssl_side):
    file = folder / f"wolfssl-{wolfssl_side}.toml"
    file.write_text(
        f'[{wolfssl_side}]\nkind = "kit"\ncommand = "{{share}}/aerorig-agent-wolfssl"\n'
    )
    return file
